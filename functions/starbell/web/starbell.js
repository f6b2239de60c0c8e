// <starbell-inbox>: see docs/bell.md.

const LOCALES = ["en", "zh-Hans", "zh-Hant"];
const TEXT = {
	heading: ["Notifications", "通知", "通知"],
	unread: ["unread", "未读", "未讀"],
	now: ["now", "刚刚", "剛剛"],
	today: ["Today", "今天", "今天"],
	history: ["History", "历史", "歷史"],
	readAll: ["Mark all read", "全部已读", "全部已讀"],
	remove: ["Delete", "删除", "刪除"],
	clear: ["Clear history", "清空历史", "清空歷史"],
	confirm: ["Clear history, unread too?", "清空历史（含未读）？", "清空歷史（含未讀）？"],
	close: ["Close", "关闭", "關閉"],
	retry: ["Try again", "重试", "重試"],
	loading: ["Loading…", "加载中…", "載入中…"],
	empty: ["No notifications", "暂无通知", "暫無通知"],
	offline: ["You are offline", "已离线", "已離線"],
	failed: ["Could not load", "加载失败", "載入失敗"],
	refused: ["Could not save", "操作失败", "操作失敗"],
	mute: ["Mute", "屏蔽", "靜音"],
	actor: ["User", "用户", "用戶"],
	target: ["Item", "内容", "內容"],
	people: ["people", "人", "人"],
};
const TYPES = {
	"": ["All", "全部", "全部"],
	like: ["Likes", "赞", "讚"],
	follow: ["Follows", "关注", "追蹤"],
	comment: ["Comments", "评论", "留言"],
	mention: ["Mentions", "提及", "提及"],
	system: ["System", "系统", "系統"],
	activity: ["Activity", "活动", "活動"],
};

const ICONS = {
	bell: "M4 17l2-3V9a6 6 0 0 1 12 0v5l2 3zM10 21h4",
	mute: "M4 17l2-3V9a6 6 0 0 1 12 0v5l2 3zM10 21h4M3 3l18 18",
	close: "M6 6l12 12M18 6L6 18",
	remove: "M4 7h16M10 3h4M6 7l1 14h10l1-14",
};

const STYLE = new CSSStyleSheet();
STYLE.replaceSync(`
:host { display: inline-block; vertical-align: middle; color-scheme: var(--starbell-scheme, light dark);
	--accent: var(--starbell-accent, light-dark(#44c, #aaf));
	--paper: var(--starbell-background, light-dark(#fff, #1c1c22));
	--ink: var(--starbell-color, light-dark(#1c1c22, #eee));
	--soft: color-mix(in srgb, var(--ink) 70%, var(--paper));
	--tint: color-mix(in srgb, var(--accent) 12%, var(--paper)); }
* { box-sizing: border-box; margin: 0; padding: 0; }
[hidden], :host([hidden]), p:empty, b:empty { display: none !important; }
button, a { font: inherit; color: inherit; background: none; border: 0; text-decoration: none; cursor: pointer; }
button { padding: 6px 8px; border-radius: 8px; }
button:hover, label:hover, [aria-pressed=true] { background: var(--tint); color: var(--accent); }
:disabled { opacity: .5; pointer-events: none; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -2px; }
svg { display: block; width: 18px; fill: none; stroke: currentColor; stroke-width: 2; stroke-linejoin: round; }
[part=button] { display: grid; padding: 0;
	> * { grid-area: 1 / 1; }
	svg { width: 24px; margin: 8px; } }
[part=badge] { place-self: start; margin-left: 20px; min-width: 18px; padding: 0 5px; border-radius: 9px;
	font: 600 11px/18px system-ui; color: #fff; background: var(--starbell-badge, #d23); }
[part=panel] { --width: min(var(--starbell-width, 400px), 100vw - 32px);
	inset: var(--top) auto var(--bottom) clamp(8px, var(--right) - var(--width), 100% - var(--width) - 8px);
	width: var(--width); max-height: min(600px, var(--room)); flex-direction: column; overflow: visible;
	font: 14px/1.4 var(--starbell-font, system-ui); text-align: start; white-space: normal; overflow-wrap: anywhere;
	color: var(--ink); background: var(--paper); outline: 0;
	border: 1px solid #8884; border-radius: 14px; box-shadow: 0 8px 32px #0003;
	&:popover-open { display: flex; }
	@media (max-width: 520px) { inset: auto 0 0; width: 100%; height: 88%; max-height: none;
		border-radius: 14px 14px 0 0;
		&::backdrop { background: #0006; }
		&::before { content: ""; position: absolute; inset: -20vh 0 100%; } } }
header, label, .tabs, .types, .tools { display: flex; align-items: center; gap: 4px; padding: 8px; }
h2 { flex: 1; padding: 0 8px; font-size: 16px; }
.tabs { flex-wrap: wrap; gap: 0; padding: 0 8px; border-bottom: 1px solid #8884;
	[aria-pressed=true] { background: none; border-radius: 0; border-bottom: 2px solid; padding-bottom: 4px; } }
.types { flex: none; flex-wrap: wrap; font-size: 13px; max-height: 108px; overflow: auto; }
.clear { margin: 8px; }
li { border-top: 1px solid #8884; }
b { margin-left: 4px; color: var(--accent); }
[part=read-all] { margin-left: auto; font-size: 13px; color: var(--accent); }
.body { flex: auto; overflow: auto; overscroll-behavior: contain; }
.state { padding: 32px; text-align: center; color: var(--soft); }
[role=alert] { padding: 8px 16px; background: var(--tint); }
label { gap: 12px; padding: 10px 16px; accent-color: var(--accent); }
li { position: relative; display: flex; flex-wrap: wrap; align-items: start; gap: 0 10px; padding: 12px 12px 4px 16px;
	&:hover { background: #8881; }
	p, time { color: var(--soft); font-size: 13px; } }
.unread .title { font-weight: 600; }
.unread::before { content: ""; position: absolute; inset: 27px 5px; width: 6px; height: 6px; border-radius: 50%;
	background: var(--accent); }
.text, time { flex: 1; align-self: center; }
.tools { width: 100%; padding: 0 0 0 46px; }
.title { display: block; padding: 0; text-align: start;
	&::after { content: ""; position: absolute; inset: 0; } }
.tool { position: relative; padding: 6px; color: var(--soft); }
.picture { flex: none; display: grid; place-items: center; width: 36px; height: 36px; border-radius: 50%;
	object-fit: cover; font-weight: 600; color: var(--accent); background: var(--tint); }
.cover { border-radius: 8px; }
.faces { display: flex; flex-wrap: wrap; justify-content: center; flex: none; width: 36px;
	:not(:only-child) { width: 22px; height: 22px; margin: -2px; font-size: 11px; outline: 1px solid var(--paper); } }
.spoken { position: absolute; width: 1px; height: 1px; overflow: hidden; opacity: 0; }
`);

const IDLE_MS = 120_000;
const MAX_BACKOFF = 10;
const JITTER = 0.1;

const now = () => performance.now();

// Strings become text nodes, never markup.
function h(tag, properties, ...children) {
	const node = Object.assign(document.createElement(tag), properties);
	node.append(...children.filter(Boolean));
	return node;
}

const box = (className, ...children) => h("div", { className }, ...children);
const button = (onclick, properties, ...children) => h("button", { onclick, ...properties }, ...children);

function icon(name) {
	const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
	svg.setAttribute("viewBox", "0 0 24 24");
	path.setAttribute("d", ICONS[name]);
	svg.append(path);
	return svg;
}

function write(node, text) {
	if (node.textContent !== text) node.textContent = text;
}

// Nodes that stay are not moved, so they keep focus.
function fill(parent, nodes) {
	for (const node of [...parent.children]) if (!nodes.includes(node)) node.remove();
	let next = parent.firstChild;
	for (const node of nodes) {
		if (node === next) next = node.nextSibling;
		else parent.insertBefore(node, next);
	}
}

function safeLink(link) {
	const { protocol } = h("a", { href: link });
	return link && !/^(javascript|vbscript|data|blob|):/.test(protocol) ? link : null;
}

function picture(src, className, fallback) {
	const onerror = ({ target }) => target.replaceWith(fallback);
	return src ? h("img", { className, alt: "", referrerPolicy: "no-referrer", onerror, src }) : fallback;
}

function face({ actor_avatar, actor_name }) {
	return picture(actor_avatar, "picture", box("picture", [...`${actor_name ?? ""}`][0] ?? icon("bell")));
}

function age(time, words) {
	const minutes = (Date.now() - time) / 60_000;
	const [unit, size] = minutes >= 1440 ? ["day", 1440] : minutes >= 60 ? ["hour", 60] : ["minute", 1];
	return minutes >= 1 && words.format(-Math.floor(minutes / size), unit);
}

// What stays the same when a token is renewed. Not parsed: large ids would round.
function claims(token) {
	try {
		return atob(token.split(".")[1].replace(/-/g, "+").replace(/_/g, "/")).replace(/"(exp|iat|nbf|jti)":[^,}]*/g, "");
	} catch {
		return token;
	}
}

const keepLargeIds = (key, value, context) =>
	key.endsWith("_id") && Math.abs(value) >= 2 ** 53 ? context?.source ?? value : value;

// Another user or star gets another Inbox, so late replies have nowhere to land.
class Inbox {
	items = [];
	changes = new Set();
	interval = 30_000;
	failures = 0;
	retryAt = 0;
	activeAt = now();

	constructor(options) {
		Object.assign(this, options);
		this.tabs = new BroadcastChannel(this.key);
		this.tabs.onmessage = ({ data }) => {
			if (data.interval) Object.assign(this, { interval: data.interval, polledAt: now() });
			this.hear(data);
		};
	}

	async request(method, path, { query = {}, headers, body } = {}) {
		const { token, star } = this;
		const response = await fetch(`${this.api}/api/v1/notifications${path}?${new URLSearchParams(query)}`, {
			method,
			headers: { Authorization: `Bearer ${token}`, ...(star && { "X-Star-Id": star }), ...headers },
			body: JSON.stringify(body),
			cache: "no-store",
			keepalive: method === "POST", // a read outlives the page that its link replaces
			signal: AbortSignal.timeout(15_000),
		});
		const text = await response.text();
		this.signal.throwIfAborted();
		const { status } = response;
		const header = (name) => response.headers.get(name);
		this.interval = header("X-Poll-Interval") * 1000 || this.interval;
		const wait = header("Retry-After");
		if (wait) this.tell({ wait: wait * 1000 });
		if (status === 401 && token === this.token && token !== this.expired) {
			this.expired = token;
			this.elect();
			this.askForToken();
		}
		if (status >= 400) throw new Error(text);
		return { etag: header("ETag"), body: text && JSON.parse(text, keepLargeIds) };
	}

	get awake() {
		return !document.hidden && navigator.onLine && this.token !== this.expired && !this.signal.aborted;
	}

	// Of the tabs that are awake, the one that holds the lock polls for all.
	elect() {
		this.term?.abort();
		this.leads = false;
		if (!this.awake) return;
		const { signal } = (this.term = new AbortController());
		const lead = () => signal.aborted || new Promise((resign) => {
			signal.onabort = resign;
			this.leads = true;
			this.schedule();
		});
		if (navigator.locks) navigator.locks.request(this.key, { signal }, lead).catch(() => {});
		else lead();
	}

	schedule() {
		clearTimeout(this.timer);
		if (!this.leads) return;
		const idle = Math.floor((now() - this.activeAt) / IDLE_MS);
		const pause = this.interval * Math.min(2 ** Math.max(idle, this.failures - 1), MAX_BACKOFF);
		const due = Math.max(this.polledAt + pause, this.retryAt) + pause * this.jitter;
		this.timer = setTimeout(() => this.leads && this.poll(), due - now());
	}

	async poll(quietly) {
		if (!this.awake) return;
		this.polledAt = now();
		this.jitter = Math.random() * JITTER;
		this.schedule();
		if (now() < this.retryAt) return;
		const known = this.counts;
		try {
			const headers = this.etag && { "If-None-Match": this.etag };
			const { etag, body } = await this.request("GET", "/unread-count", { headers });
			this.failures = 0;
			// Only an erased inbox goes back, to version 0.
			const erased = body.version === 0 && known === this.counts;
			this.tell({ counts: body, etag, erased, interval: this.interval }, quietly);
		} catch {
			this.failures++;
			this.schedule();
			this.render();
		}
	}

	tell(news, quietly) {
		if (this.signal.aborted) return;
		this.tabs.postMessage(news);
		this.hear(news, quietly);
	}

	hear({ counts, etag, erased, wait, active }, quietly) {
		if (active) this.activeAt = now();
		if (wait) this.retryAt = now() + wait;
		if (counts && (erased || counts.version >= (this.counts?.version ?? 0))) {
			this.stale ||= !quietly && JSON.stringify(counts) !== JSON.stringify(this.counts);
			Object.assign(this, { counts, etag });
			this.render();
		}
		this.schedule();
	}

	async load(filter, more) {
		const ticket = (this.loading = { filter, more });
		this.failed = false;
		this.stale &&= more;
		this.render();
		const reply = await this.request("GET", "", { query: { ...filter, cursor: more ? this.cursor : "" } }).catch(() => {});
		if (ticket !== this.loading) return;
		this.loading = null;
		this.failed = !reply?.body.items && ticket;
		if (!this.failed) {
			const { items, next_cursor, as_of } = reply.body;
			this.items = more ? [...this.items, ...items] : items;
			this.cursor = next_cursor;
			if (!more) this.asOf = as_of; // a later page's would cover what arrived above, unseen
		}
		this.render();
	}

	// What the server confirmed, with the changes under way laid over it. Dropping a change rolls it back.
	get view() {
		const counts = this.changes.size ? this.countsBefore : this.counts;
		const unread = new Map();
		for (const key in counts) {
			const type = key.replace(/_unread_count$/, "");
			if (type !== key && type !== "total") unread.set(type, counts[key]);
		}
		let { items } = this;
		for (const { edit, uncount } of this.changes) {
			items = edit(items);
			for (const [type, count] of unread) unread.set(type, Math.max(0, count - uncount(type)));
		}
		return { items, unread, total: [...unread.values()].reduce((sum, count) => sum + count, 0) };
	}

	// Reads (POST) or deletes `targets`.
	async change(method, path, targets, query, uncount) {
		const ids = new Set(targets.map((item) => item.id));
		const change = {
			edit: (items) => items.flatMap((item) => (!ids.has(item.id) ? item : method === "POST" ? { ...item, is_read: true } : [])),
			uncount: uncount ?? ((type) => targets.filter((item) => item.type === type && !item.is_read).length),
		};
		if (!this.changes.size) this.countsBefore = this.counts;
		this.changes.add(change);
		this.refused = false;
		this.render();
		try {
			this.tell({ counts: (await this.request(method, path, { query })).body }, true);
			this.items = change.edit(this.items);
			change.done = true;
			if (this.loading) this.load(this.loading.filter, this.loading.more); // its reply may predate the change
		} catch {
			this.changes.delete(change);
			this.refused = true;
		}
		if ([...this.changes].every(({ done }) => done)) {
			this.stale ||= this.view.total !== this.counts?.total_unread_count;
			this.changes.clear();
		}
		this.render();
	}

	readAll({ type }) {
		const uncount = (other) => (!type || other === type ? Infinity : 0);
		this.change("POST", "/read-all", this.items, { type, as_of: this.asOf }, uncount);
	}

	clear(filter) {
		this.cursor = this.loading = null;
		this.stale = true;
		this.change("DELETE", "", this.view.items, filter);
	}

	// A PUT replaces all preferences, so edits take turns and each starts from the server's.
	editPreferences(edit) {
		this.refused = false;
		return (this.turn = Promise.resolve(this.turn).then(async () => {
			try {
				let { body } = await this.request("GET", "/preferences");
				const headers = { "Content-Type": "application/json" };
				if (edit) await this.request("PUT", "/preferences", { headers, body: (body = edit(body)) });
				this.preferences = body;
			} catch {
				this.refused = true;
			}
		}));
	}
}

class StarbellInbox extends HTMLElement {
	static observedAttributes = ["api", "token", "star-id", "lang"];
	#inbox;
	#life;
	#ui;
	#language;
	#filter;
	#muting;
	#askAt = 0;
	#rows = new Map();

	constructor() {
		super();
		this.attachShadow({ mode: "open" }).adoptedStyleSheets = [STYLE];
	}

	connectedCallback() {
		this.attributeChangedCallback();
	}

	disconnectedCallback() {
		this.#life?.abort();
	}

	attributeChangedCallback() {
		if (!this.isConnected) return;
		const [api, token, star, lang] = StarbellInbox.observedAttributes
			.map((name) => this.getAttribute(name)?.trim() ?? "");
		const key = JSON.stringify(["starbell", api, star, claims(token)]);
		const inbox = this.#inbox;
		if (inbox?.key !== key || inbox.signal.aborted) this.#start({ key, api: api.replace(/\/+$/, ""), token, star });
		else if (inbox.token !== token) {
			const resume = !inbox.awake;
			inbox.token = token;
			inbox.elect();
			if (resume) this.refresh();
		}
		if (inbox !== this.#inbox || lang !== this.#ui.lang) this.#build(lang);
	}

	close() {
		this.#ui.panel.hidePopover();
	}

	#emit(name, detail) {
		return this.dispatchEvent(new CustomEvent(`starbell-${name}`, { detail, bubbles: true, composed: true, cancelable: true }));
	}

	#start(options) {
		this.#life?.abort();
		const { signal } = (this.#life = new AbortController());
		const inbox = (this.#inbox = new Inbox({
			...options, signal, expired: "", render: () => signal.aborted || this.#render(),
			// Paced, so that a page with only bad tokens does not spin.
			askForToken: () => setTimeout(() => {
				this.#askAt = now() + 10_000;
				if (!signal.aborted && inbox.token === inbox.expired) this.#emit("token-expired");
			}, this.#askAt - now()),
		}));
		signal.onabort = () => {
			inbox.elect();
			inbox.tabs.close();
		};
		const on = (names, listener) => {
			for (const name of names.split(" ")) addEventListener(name, listener, { signal, capture: true });
		};
		const wake = () => {
			inbox.activeAt = now();
			inbox.elect();
			this.refresh();
		};
		on("visibilitychange online offline", wake);
		on("pointermove pointerdown keydown wheel focus", () => now() - inbox.activeAt > 5000 && inbox.tell({ active: true }));
		on("resize scroll", () => this.#isOpen && this.#place());
		queueMicrotask(() => signal.aborted || wake()); // after the page has set all the attributes
	}

	refresh() {
		const inbox = this.#inbox;
		inbox.poll();
		if (inbox.failed && inbox.awake && this.#isOpen) inbox.load(this.#filter, inbox.failed.more);
		this.#render();
	}

	get #isOpen() {
		return this.#ui.panel.matches(":popover-open");
	}

	#place() {
		const { top, bottom, right } = this.#ui.bell.getBoundingClientRect();
		const below = innerHeight - bottom;
		const side = below < top ? `--top:auto;--bottom:${innerHeight - top + 6}px` : `--top:${bottom + 6}px;--bottom:auto`;
		this.#ui.panel.style.cssText = `${side};--right:${right}px;--room:${Math.max(top, below) - 14}px`;
	}

	#tool(name, onclick) {
		return button(onclick, { className: "tool", title: this.#text(name) }, icon(name));
	}

	#text(key) {
		return TEXT[key][this.#language];
	}

	#label(type) {
		return this.labels?.[type] ?? TYPES[type]?.[this.#language] ?? type.replace(/_/g, " ");
	}

	#build(lang) {
		const tag = lang || this.closest("[lang]")?.lang || navigator.language;
		this.#language = !/^zh/i.test(tag) ? 0 : /^zh.(hant|tw|hk|mo)/i.test(tag) ? 2 : 1;
		const inbox = this.#inbox;
		this.#filter = { tab: "today", type: "", tz: Intl.DateTimeFormat().resolvedOptions().timeZone };
		const ui = (this.#ui = {
			lang,
			badge: h("span", { part: "badge" }),
			live: h("span", { className: "spoken", role: "status", lang: LOCALES[this.#language] }),
			alert: h("p", { role: "alert" }),
			heading: h("h2"),
			tabs: box("tabs"),
			types: box("types"),
			list: h("ul"),
			state: box("state"),
			body: box("body"),
			clear: button(() => confirm(this.#text("confirm")) && inbox.clear(this.#filter), { className: "clear" }, this.#text("clear")),
			mute: this.#tool("mute", () => (this.#muting ? this.#show() : this.#showMuting())),
			readAll: button(() => inbox.readAll(this.#filter), { part: "read-all" }, this.#text("readAll")),
			retry: button(() => inbox.load(this.#filter, inbox.failed.more), {}, this.#text("retry")),
		});
		ui.body.onscroll = () => this.#loadIfDue();
		ui.panel = h("div", {
			part: "panel", popover: "auto", role: "dialog", ariaLabel: this.#text("heading"), lang: LOCALES[this.#language],
			tabIndex: -1, autofocus: true,
			onclick: ({ target, offsetY }) => {
				if (target === ui.panel && offsetY < 0) this.close(); // above the sheet
			},
		}, h("header", {}, ui.heading, ui.mute, this.#tool("close", () => this.close())),
		ui.tabs, ui.types, ui.alert, ui.body, ui.clear);
		ui.bell = button(null, { part: "button", popoverTargetElement: ui.panel }, icon("bell"), ui.badge);
		ui.panel.onbeforetoggle = ({ newState }) => {
			if (newState !== "open") return this.shadowRoot.activeElement && ui.bell.focus();
			this.#place();
			inbox.poll(true);
			this.#show();
		};
		this.#rows.clear();
		this.shadowRoot.replaceChildren(ui.live, ui.bell, ui.panel);
		this.#render();
	}

	#show(filter) {
		this.#filter = { ...this.#filter, ...filter };
		this.#muting = null;
		Object.assign(this.#inbox, { items: [], cursor: null, asOf: null, refused: false }).load(this.#filter);
	}

	#loadIfDue() {
		const inbox = this.#inbox;
		const { body } = this.#ui;
		if (!this.#isOpen || this.#muting || inbox.loading || inbox.failed || inbox.changes.size) return;
		if (inbox.stale && !body.scrollTop) inbox.load(this.#filter);
		else if (inbox.cursor && body.scrollTop + 2 * body.clientHeight > body.scrollHeight) inbox.load(this.#filter, true);
	}

	async #showMuting(data = {}) {
		const inbox = this.#inbox;
		await inbox.editPreferences();
		if (inbox.refused) return inbox.render();
		const choices = (list, offered, name) =>
			[...new Set([...offered.filter((id) => id != null).map(String), ...inbox.preferences[list]])].map((id) => {
				const isMuted = () => inbox.preferences[list].includes(id);
				const input = h("input", { type: "checkbox", checked: isMuted(), onchange: async () => {
					const { checked } = input;
					await inbox.editPreferences((old) => ({
						...old, [list]: old[list].filter((other) => other !== id).concat(checked ? id : []),
					}));
					if (input.checked === checked) input.checked = isMuted();
					inbox.render();
				} });
				return h("label", {}, input, `${name(id)}`);
			});
		const fixed = (this.getAttribute("unmutable") ?? "system").split(" ");
		const name = (kind) => (id) => inbox.items.find(({ data }) => `${data?.[`${kind}_id`]}` === id)?.data[`${kind}_name`]
			?? `${this.#text(kind)} ${id}`;
		this.#muting = h("div", { role: "group", ariaLabel: this.#text("mute") },
			...choices("muted_actors", [data.actor_id], name("actor")),
			...choices("muted_targets", [data.target_id], name("target")),
			...choices("muted_types", [...inbox.view.unread.keys()].filter((type) => !fixed.includes(type)), (type) => this.#label(type)));
		inbox.render();
	}

	#row(item) {
		const inbox = this.#inbox;
		const data = item.data ?? {};
		const actors = item.actors?.length ? item.actors : [data];
		const path = `/${encodeURIComponent(item.id)}`;
		const current = () => inbox.view.items.filter(({ id }) => id === item.id);
		const activate = (event) => {
			if (event.button > 1) return;
			if (!current()[0].is_read) inbox.change("POST", `${path}/read`, current());
			if (!this.#emit("activate", { ...item, link: href })) event.preventDefault();
		};
		const href = safeLink(item.link);
		const names = actors.map((actor) => actor.actor_name).filter(Boolean).join(", ");
		return h("li", { part: "item" },
			h("div", { className: "faces", ariaHidden: true }, ...actors.map(face)),
			box("text",
				h(href ? "a" : "button", { className: "title", ...(href && { href }), onclick: activate, onauxclick: activate },
					h("span", { className: "spoken" }, `${this.#text("unread")}: `), item.title),
				h("p", {}, item.content),
				item.actor_count > 1 && h("p", {}, names && `${names} · `, `${item.actor_count} ${this.#text("people")}`)),
			picture(data.target_cover, "picture cover", ""),
			box("tools", h("time"),
				(data.actor_id ?? data.target_id) != null && this.#tool("mute", () => this.#showMuting(data)),
				this.#tool("remove", () => inbox.change("DELETE", path, current()))));
	}

	#render() {
		const inbox = this.#inbox;
		const ui = this.#ui;
		const filter = this.#filter;
		const { items, unread, total } = inbox.view;
		const focused = this.shadowRoot.activeElement;
		const position = [...ui.list.children].indexOf(focused?.closest("li"));
		const rows = new Map();
		const keep = (key, make) => rows.set(key, this.#rows.get(key) ?? make()).get(key);
		const choice = (field, value, label, count) => {
			const node = keep(`${field} ${value}`, () => button(() => this.#show({ [field]: value }), {}, h("span"), h("b")));
			node.ariaPressed = filter[field] === value;
			node.firstChild.textContent = label;
			node.lastChild.textContent = count || "";
			return node;
		};

		const summary = `${this.#text("heading")}, ${total} ${this.#text("unread")}`;
		ui.badge.hidden = !total;
		ui.badge.textContent = total || "";
		ui.bell.ariaLabel = inbox.counts ? summary : this.#text("heading");
		if (inbox.counts) write(ui.live, summary);

		// Once a tab is fully listed, the rest of the count is in the other one.
		const selected = filter.type ? unread.get(filter.type) : total;
		const elsewhere = inbox.asOf && !inbox.cursor && !inbox.stale && !inbox.loading
			&& Math.max(0, selected - items.filter((item) => !item.is_read).length);
		const tabs = ["today", "history"].map((tab) => choice("tab", tab, this.#text(tab), tab !== filter.tab && elsewhere));
		fill(ui.tabs, [...tabs, ui.readAll]);
		fill(ui.types, [["", total], ...unread].map(([type, count]) => choice("type", type, this.#label(type), count)));
		const words = new Intl.RelativeTimeFormat(LOCALES[this.#language]);
		fill(ui.list, items.map((item) => {
			const row = keep([item.id, item.created_at, item.actor_count, item.title].join(), () => this.#row(item));
			row.className = item.is_read ? "" : "unread";
			write(row.querySelector("time"), age(item.created_at, words) || this.#text("now"));
			return row;
		}));
		this.#rows = rows;

		const state = inbox.loading ? "loading" : inbox.failed ? (navigator.onLine ? "failed" : "offline") : "empty";
		fill(ui.state, [h("p", {}, this.#text(state)), inbox.failed && ui.retry].filter(Boolean));
		ui.state.hidden = state === "empty" && items.length > 0;
		ui.alert.textContent = inbox.refused ? this.#text("refused") : navigator.onLine || inbox.failed ? "" : this.#text("offline");
		ui.readAll.disabled = !selected || !inbox.asOf;
		ui.heading.textContent = this.#text(this.#muting ? "mute" : "heading");
		ui.mute.ariaPressed = ui.tabs.hidden = ui.types.hidden = !!this.#muting;
		ui.clear.hidden = filter.tab !== "history" || !items.length || !!this.#muting;
		fill(ui.body, this.#muting ? [this.#muting] : [ui.list, ui.state]);
		if (focused && (focused.disabled || !focused.checkVisibility())) {
			(this.shadowRoot.querySelectorAll(".title")[position] ?? ui.panel).focus();
		}
		this.#loadIfDue();
	}
}

if (!customElements.get("starbell-inbox")) customElements.define("starbell-inbox", StarbellInbox);
