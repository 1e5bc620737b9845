import "../src/tokens.css";

export default { parameters: { layout: "centered" } };
