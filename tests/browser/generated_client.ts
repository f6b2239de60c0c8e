// An app's whole conversation, through types generated from docs/openapi.yaml. It prints what it saw.
import createClient from "openapi-fetch";
import type { paths } from "./starbell.js";

declare const process: { argv: string[] };
const [baseUrl, token] = process.argv.slice(2);
const api = createClient<paths>({ baseUrl, headers: { Authorization: `Bearer ${token}`, "X-Star-Id": "1" } });

const poll = await api.GET("/api/v1/notifications/unread-count");
const header = { "If-None-Match": poll.response.headers.get("ETag")! };
const unchanged = await api.GET("/api/v1/notifications/unread-count", { params: { header } });

const first = (await api.GET("/api/v1/notifications", { params: { query: { page_size: 2 } } })).data!;
const query = { page_size: 2, cursor: first.next_cursor! };
const second = (await api.GET("/api/v1/notifications", { params: { query } })).data!;

const read = await api.POST("/api/v1/notifications/{id}/read", { params: { path: { id: first.items[0].id } } });
const deleted = await api.DELETE("/api/v1/notifications/{id}", { params: { path: { id: first.items[1].id } } });
const readAll = await api.POST("/api/v1/notifications/read-all", { body: { as_of: first.as_of } });
const cleared = await api.DELETE("/api/v1/notifications", { params: { query: { tab: "history" } } });

await api.PUT("/api/v1/notifications/preferences", { body: { muted_types: ["like"] } });
const preferences = await api.GET("/api/v1/notifications/preferences");
const body = { platform: "fcm", token: "a-device" } as const;
const registered = await api.PUT("/api/v1/notifications/devices", { body });
const removed = await api.DELETE("/api/v1/notifications/devices", { body });
const refused = await api.GET("/api/v1/notifications", { params: { query: { type: "nonsense" } } });

console.log(JSON.stringify({
  counts: [poll, read, deleted, readAll, cleared].map(({ data }) => data?.total_unread_count),
  statuses: [unchanged, registered, removed, refused].map(({ response }) => response.status),
  titles: [...first.items, ...second.items].map((item) => item.title),
  muted: preferences.data?.muted_types,
  detail: refused.error?.detail,
}));
