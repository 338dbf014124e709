// Keeps texts in this browser, by name. docs/contributing/storage.md describes what the server and this script say.
const PREFIX = "ctxviz:";
const TAB = "tab"; // which desk this tab shows, so it is not shared with other tabs
const JOINED = ["lessons", "earlier", "choices"]; // objects, to which every tab adds its own keys
const ASIDE = `${PREFIX}aside`; // other tabs' texts that were written over, newest first
const ASIDE_VERSION = 1;
const MOST_ASIDE = 3;

// Even naming a store throws where storage is blocked.
function attempt(store, act) {
  try {
    return { value: act(window[store]) };
  } catch (error) {
    return { fault: error.name === "QuotaExceededError" ? "full" : "blocked" };
  }
}

// Each tab keeps its own chat, and a new tab gets the latest.
function storesOf(name) {
  if (name === TAB) return ["sessionStorage"];
  return JOINED.includes(name) ? ["localStorage"] : ["sessionStorage", "localStorage"];
}

function read(name) {
  const found = storesOf(name).map((store) => attempt(store, (held) => held.getItem(PREFIX + name)).value);
  const text = found.find(Boolean) ?? "";
  if (text && !found[0]) attempt("sessionStorage", (held) => held.setItem(PREFIX + name, text));
  return text;
}

const readAside = () => attempt("localStorage", (held) => [...JSON.parse(held.getItem(ASIDE))]).value ?? [];

function changeAside(held, change) {
  const old = readAside();
  const entries = change(old).slice(0, MOST_ASIDE);
  if (!entries.length) held.removeItem(ASIDE);
  else if (entries.length !== old.length || entries[0] !== old[0]) held.setItem(ASIDE, JSON.stringify(entries));
}

// `known` is what this tab last read or wrote. Any other text is another tab's work, so it is set aside.
function setAside(held, name, known, text) {
  const found = held.getItem(PREFIX + name);
  const isOthers = found && found !== text && !`${known}\n`.startsWith(`${found}\n`);
  const added = isOthers ? [{ version: ASIDE_VERSION, id: `${Date.now()}-${Math.random()}`, name, text: found }] : [];
  const isRepeat = (entry) => entry.name === name && [known, found].includes(entry.text);
  changeAside(held, (entries) => [...added, ...entries.filter((entry) => !isRepeat(entry))]);
}

// A key that is sent as null is removed.
function merged(held, name, text) {
  const found = attempt("localStorage", () => JSON.parse(held.getItem(PREFIX + name))).value;
  const added = JSON.parse(text);
  const all = found?.version === added.version ? { ...found, ...added } : added;
  return JSON.stringify(Object.fromEntries(Object.entries(all).filter(([, value]) => value !== null)));
}

function write(name, known, text) {
  const [inTab, lasting] = storesOf(name).map(
    (store) =>
      attempt(store, (held) => {
        if (JOINED.includes(name)) return held.setItem(PREFIX + name, merged(held, name, text));
        if (store === "localStorage") setAside(held, name, known, text);
        held.setItem(PREFIX + name, text);
      }).fault,
  );
  // An older copy in the tab would hide the newer, lasting one.
  if (inTab && !lasting) attempt("sessionStorage", (held) => held.removeItem(PREFIX + name));
  return name === "earlier" ? inTab : lasting; // its one store is the lasting one
}

// Those of links that were changed on an earlier visit, and those that were set aside.
function otherDesks(held) {
  const keys = attempt("localStorage", Object.keys).value ?? [];
  const links = keys.filter((key) => key.startsWith(`${PREFIX}link:`)).map((key) => key.slice(PREFIX.length));
  const unheld = links.filter((name) => !held.includes(name));
  return [
    ...unheld.map((name) => ({ kind: "link", text: localStorage.getItem(PREFIX + name) })),
    ...readAside().map(({ text }) => ({ kind: "aside", text })),
  ];
}

function erase() {
  for (const store of storesOf()) {
    attempt(store, (held) => Object.keys(held).forEach((key) => key.startsWith(PREFIX) && held.removeItem(key)));
  }
}

export default function ({ data: [data], setTriggerValue }) {
  // The texts stay in the page too, so a server's restart loses nothing even where storage is blocked.
  const page = (window.ctxvizStorage ??= { texts: {}, faults: {}, otherDesks });
  if (page.session !== data.session) {
    if (data.erase) {
      erase();
      Object.assign(page, { texts: {}, faults: {} });
    }
    Object.assign(page, { session: data.session, revisions: {}, asked: 0, reported: "", offered: "" });
  }

  if (!data.ask) document.documentElement.classList.remove("cv-loading");

  const reply = {};
  const full = [];
  if (data.ask && data.ask.number !== page.asked) {
    page.asked = data.ask.number;
    reply.stored = Object.fromEntries(data.ask.names.map((name) => [name, (page.texts[name] ??= read(name))]));
  }
  for (const [name, { revision, text, append }] of Object.entries(data.copies)) {
    const held = page.revisions[name] ?? 0;
    if (revision <= held) continue;
    if (text === undefined && (append === undefined || revision !== held + 1)) {
      (reply.missed ??= []).push(name);
      continue;
    }
    const known = page.texts[name] ?? "";
    page.texts[name] = text ?? `${known}\n${append}`;
    page.revisions[name] = revision;
    page.faults[name] = write(name, known, page.texts[name]);
    if (page.faults[name] === "full" && data.logs?.includes(name)) full.push(name);
  }
  if (data.drop) attempt("localStorage", (held) => changeAside(held, (all) => all.filter(({ id }) => id !== data.drop)));
  const aside = readAside().find(({ name, text }) => name in page.texts && text !== page.texts[name]);
  if ((aside?.id ?? "") !== page.offered) {
    page.offered = aside?.id ?? "";
    reply.aside = aside ?? null;
  }
  const fault = Object.values(page.faults).find(Boolean) ?? "";
  if (fault !== page.reported) reply.fault = page.reported = fault;
  if (full.length) reply.full = full;
  if (Object.keys(reply).length) setTriggerValue("reply", { session: data.session, ...reply });
}
