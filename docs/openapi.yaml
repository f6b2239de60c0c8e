openapi: 3.1.0
info:
  title: Starbell
  version: "1"
  summary: The inbox as an app sees it.
  description: |
    Each request acts on one inbox: the token's user, in one star (a tenant). The star comes from the `X-Star-Id`
    header, else a `star_id` header, else a `star_id` cookie, else the token's `star_id` claim if that holds one id.

    Times are milliseconds since the epoch. An empty parameter counts as absent, and unknown query names are ignored.
    `type`, `tab` and `unread` ignore letter case and surrounding spaces.
servers:
  - url: http://127.0.0.1:8700
    description: starbell serve. A deployed stack gives its address as an output.
security:
  - bearer: []

paths:
  /api/v1/notifications:
    parameters:
      - $ref: "#/components/parameters/Star"
    get:
      operationId: getNotifications
      summary: List a page, newest first
      description: Marks nothing read. Page by `cursor`, with the same filters, to see each notification once.
      parameters:
        - $ref: "#/components/parameters/Type"
        - name: tab
          in: query
          description: "`today` starts at 00:00 in `tz`; `history` is all before."
          schema: { type: string, enum: [today, history] }
        - name: unread
          in: query
          description: "`true` lists only the unread; `false` is no filter."
          schema: { type: boolean }
        - name: page
          in: query
          description: Reaches 2,000 notifications deep. Past that, use `cursor`.
          schema: { type: integer, minimum: 1, maximum: 2000, default: 1 }
        - name: page_size
          in: query
          schema: { $ref: "#/components/schemas/PageSize" }
        - name: pageSize
          in: query
          description: Another spelling of `page_size`.
          schema: { $ref: "#/components/schemas/PageSize" }
        - name: cursor
          in: query
          description: The previous page's `next_cursor`.
          schema: { type: string }
        - $ref: "#/components/parameters/TimeZone"
      responses:
        "200":
          description: A page, full unless it is the last.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Page" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: clearHistory
      summary: Delete everything from before today, unread too
      parameters:
        - name: tab
          in: query
          required: true
          description: Required, so that a bare DELETE removes nothing.
          schema: { type: string, enum: [history] }
        - $ref: "#/components/parameters/Type"
        - $ref: "#/components/parameters/TimeZone"
      responses:
        "200": { $ref: "#/components/responses/Counts" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/notifications/unread-count:
    parameters:
      - $ref: "#/components/parameters/Star"
    get:
      operationId: getUnreadCount
      summary: Poll the badge
      parameters:
        - name: If-None-Match
          in: header
          description: The `ETag` of the last reply.
          schema: { type: string }
      responses:
        "200":
          description: The counts.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
            X-Poll-Interval: { $ref: "#/components/headers/PollInterval" }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Counts" }
        "304":
          description: Nothing has changed.
          headers:
            ETag: { $ref: "#/components/headers/ETag" }
            X-Poll-Interval: { $ref: "#/components/headers/PollInterval" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/notifications/read-all:
    parameters:
      - $ref: "#/components/parameters/Star"
    post:
      operationId: markAllAsRead
      summary: Mark everything read, or one type
      description: Takes its parameters in the query or in a JSON body.
      parameters:
        - $ref: "#/components/parameters/Type"
        - name: as_of
          in: query
          description: A page's `as_of`. Whatever arrived or was bumped after that page stays unread.
          schema: { type: string }
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                type: { type: [string, "null"], examples: [like] }
                as_of: { type: [string, "null"] }
      responses:
        "200": { $ref: "#/components/responses/Counts" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/notifications/{id}/read:
    parameters:
      - $ref: "#/components/parameters/Star"
      - $ref: "#/components/parameters/NotificationId"
    post:
      operationId: markAsRead
      summary: Mark one notification read
      description: Also 200 if it is already read, deleted or retracted.
      responses:
        "200": { $ref: "#/components/responses/Counts" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/notifications/{id}:
    parameters:
      - $ref: "#/components/parameters/Star"
      - $ref: "#/components/parameters/NotificationId"
    delete:
      operationId: deleteNotification
      summary: Take one notification out of list and count
      description: Also 200 if it is already deleted or retracted.
      responses:
        "200": { $ref: "#/components/responses/Counts" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/notifications/preferences:
    parameters:
      - $ref: "#/components/parameters/Star"
    get:
      operationId: getPreferences
      summary: Read what this inbox mutes
      responses:
        "200": { $ref: "#/components/responses/Preferences" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }
    put:
      operationId: putPreferences
      summary: Replace what this inbox mutes
      description: A field that is left out returns to its default. Only later notifications are affected.
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewPreferences" }
      responses:
        "200": { $ref: "#/components/responses/Preferences" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }

  /api/v1/notifications/devices:
    parameters:
      - $ref: "#/components/parameters/Star"
    put:
      operationId: registerDevice
      summary: Send this user's pushes, from every star, to a phone
      description: A token has one owner, the user who registered it last.
      requestBody: { $ref: "#/components/requestBodies/Device" }
      responses:
        "200": { $ref: "#/components/responses/Done" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: removeDevice
      summary: Stop pushing to a phone
      description: Also 200 if the user has no such device.
      requestBody: { $ref: "#/components/requestBodies/Device" }
      responses:
        "200": { $ref: "#/components/responses/Done" }
        "400": { $ref: "#/components/responses/BadRequest" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "503": { $ref: "#/components/responses/Unavailable" }

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: Signed with the shared secret (HS256) or by the OIDC issuer. Needs `exp` and the user claim.

  parameters:
    Star:
      name: X-Star-Id
      in: header
      description: One of the stars in the token's `star_id` claim. Optional if the claim holds a single id.
      schema: { type: string, maxLength: 128 }
    NotificationId:
      name: id
      in: path
      required: true
      schema: { type: string, pattern: "^[A-Za-z0-9._~-]+$" }
    Type:
      name: type
      in: query
      description: Only this type, one of those in the stack's types file.
      schema: { type: string, examples: [like] }
    TimeZone:
      name: tz
      in: query
      description: The IANA time zone in which today starts. The default is the stack's `TimeZone`.
      schema: { type: string, examples: [Asia/Shanghai] }

  headers:
    ETag:
      required: true
      description: Send it back as `If-None-Match`. Different counts never share one.
      schema: { type: string }
    PollInterval:
      required: true
      description: Seconds to wait before the next poll.
      schema: { type: integer, minimum: 1 }

  requestBodies:
    Device:
      required: true
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Device" }

  responses:
    Counts:
      description: The counts after the change.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Counts" }
    Preferences:
      description: The preferences in force.
      content:
        application/json:
          schema: { $ref: "#/components/schemas/Preferences" }
    Done:
      description: Done.
      content:
        application/json:
          schema: { type: object }
    BadRequest:
      description: A value is unknown, out of range or damaged, or no star is named.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Unauthorized:
      description: The token is missing, invalid or expired.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Forbidden:
      description: The token does not allow this star.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    NotFound:
      description: This inbox never had a notification with this id.
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Unavailable:
      description: The database, or the source of the token keys, is unavailable. Try again.
      headers:
        Retry-After:
          required: true
          description: Seconds to wait.
          schema: { type: integer, minimum: 1 }
      content:
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }

  schemas:
    Time:
      type: integer
      format: int64
      description: Milliseconds since the epoch.
    Id:
      description: '`123` and `"123"` are the same id. Replies give ids as strings.'
      oneOf:
        - { type: integer }
        - { type: string, minLength: 1, maxLength: 128 }
    PageSize: { type: integer, minimum: 1, maximum: 100, default: 20 }

    Counts:
      type: object
      description: Holds a `<type>_unread_count` for every type in the stack's types file.
      required: [total_unread_count, version, updated_at]
      properties:
        total_unread_count: { type: integer, minimum: 0 }
        version:
          type: integer
          format: int64
          minimum: 0
          description: Grows with each change. Drop a reply whose version is below one that you have seen.
        updated_at:
          type: [integer, "null"]
          format: int64
          description: Null, with version 0, in an untouched or erased inbox.
      propertyNames: { pattern: "^([a-z][a-z0-9_]{0,19}_unread_count|version|updated_at)$" }
      additionalProperties: { type: [integer, "null"], minimum: 0 }
      examples:
        - { like_unread_count: 2, system_unread_count: 1, total_unread_count: 3, version: 17, updated_at: 1778803200000 }

    Notification:
      type: object
      additionalProperties: false
      required: [id, user_id, star_id, type, title, content, data, link, is_read, created_at, read_at]
      properties:
        id: { type: string, pattern: "^[A-Za-z0-9._~-]+$", description: "Opaque, and never changes." }
        user_id: { type: string }
        star_id: { type: string }
        type: { type: string, pattern: "^[a-z][a-z0-9_]{0,19}$" }
        title: { type: string, maxLength: 200, description: "Plain text, never markup." }
        content: { type: [string, "null"], maxLength: 500, description: "Plain text, never markup." }
        data: { type: object, additionalProperties: true, description: What the producer sent. }
        link: { type: [string, "null"] }
        is_read: { type: boolean }
        created_at: { $ref: "#/components/schemas/Time" }
        read_at: { type: [integer, "null"], format: int64 }
        actor_count: { type: integer, minimum: 1, description: "Groups only: how many actors share this notification." }
        actors:
          type: array
          maxItems: 3
          description: "Groups only: the `data` of the latest three actors, newest first."
          items: { type: object, additionalProperties: true }

    Page:
      type: object
      additionalProperties: false
      required: [items, page, page_size, has_more, next_cursor, as_of]
      properties:
        items: { type: array, maxItems: 100, items: { $ref: "#/components/schemas/Notification" } }
        page: { type: integer, minimum: 1 }
        page_size: { type: integer, minimum: 1, maximum: 100 }
        has_more: { type: boolean }
        next_cursor: { type: [string, "null"], description: Null on the last page. }
        as_of: { type: string, description: "Pass it to read-all, which then spares whatever came after this page." }

    Preferences:
      type: object
      additionalProperties: false
      required: [muted_types, muted_actors, muted_targets, push]
      properties:
        muted_types: { type: array, items: { type: string } }
        muted_actors: { type: array, items: { type: string } }
        muted_targets: { type: array, items: { type: string } }
        push: { type: boolean }

    NewPreferences:
      type: object
      additionalProperties: false
      description: At most 64 KiB in all.
      properties:
        muted_types:
          type: [array, "null"]
          maxItems: 1000
          description: A type with `mutable = false` is refused.
          items: { type: string, examples: [like] }
        muted_actors: { type: [array, "null"], maxItems: 1000, items: { $ref: "#/components/schemas/Id" } }
        muted_targets: { type: [array, "null"], maxItems: 1000, items: { $ref: "#/components/schemas/Id" } }
        push: { type: [boolean, "null"], description: The default is true. }

    Device:
      type: object
      additionalProperties: false
      required: [platform, token]
      properties:
        platform: { type: string, enum: [apns, fcm] }
        token: { type: string, minLength: 1, maxLength: 2048, description: The token that APNs or FCM gave the app. }

    Problem:
      type: object
      description: RFC 9457.
      required: [title, status, detail]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        detail: { type: string, description: Names the field or cause. }
