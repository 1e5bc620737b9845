// Makes the commonest errors readable.

/** React's production build reports its errors by number alone. */
const reasons: Record<string, string> = {
  31: "an object was given to React as a child",
  62: "the style prop must be an object",
  130: "something rendered as a component is not one (is an import or a prop missing?)",
  137: "an element that cannot have children was given some",
  143: "a component needs exactly one element as its child",
  152: "a component returned nothing",
  185: "a component sets its state in an endless loop",
  300: "a component called fewer hooks than in its last render",
  301: "a component sets its state on every render",
  310: "a component called more hooks than in its last render",
  321: "a hook was called outside a component, or there are two copies of React",
  482: "a component is async, which only a server can render",
};

export function explain(thrown: unknown): unknown {
  if (!(thrown instanceof Error)) return thrown;
  const [, code = "", link = ""] = /^Minified React error #(\d+); visit (\S+)/.exec(thrown.message) ?? [];
  // Testing Library appends the whole document to a failed query.
  const [brief] = thrown.message.split(/\n\n(?:Ignored nodes:|Here are the accessible roles:)/);
  return { message: reasons[code] ? `${reasons[code]}: see ${link}` : brief || thrown.name, stack: thrown.stack };
}
