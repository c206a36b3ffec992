// Building elements. Text always goes in as text; only `fromServer` parses HTML.

export type Child = Node | string | false | undefined;

declare const trustedTypes: { createPolicy(name: string, rules: Policy): Policy } | undefined;

interface Policy {
  createHTML(source: string): string;
}

const asItIs: Policy = { createHTML: (source) => source };
/** The content security policy allows no other way to turn a string into elements. */
const rendered =
  typeof trustedTypes === "undefined" ? asItIs : trustedTypes.createPolicy("rendered", asItIs);

/** For the `html` of the server's answers, which it has made inert. */
export function fromServer(source: string): DocumentFragment {
  const template = document.createElement("template");
  template.innerHTML = rendered.createHTML(source);
  return template.content;
}

export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  properties: Partial<HTMLElementTagNameMap[K]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const made = Object.assign(document.createElement(tag), properties);
  fill(made, ...children);
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child) => child !== false && child !== undefined));
}

/** Fills a list of links, and keeps the keyboard's place in it. Tab stops only at the first. */
export function refill(list: Element, ...children: Child[]): void {
  const focused = list.querySelector<HTMLAnchorElement>("a:focus");
  fill(list, ...children);
  const links = [...list.querySelectorAll("a")];
  for (const link of links.slice(1)) link.tabIndex = -1;
  if (focused) (links.find(({ hash }) => hash === focused.hash) ?? links[0])?.focus();
}

/** An element of index.html. */
export function byId<T extends HTMLElement = HTMLElement>(id: string): T {
  const found = document.getElementById(id);
  if (!found) throw new Error(`The page has no #${id}.`);
  return found as T;
}
