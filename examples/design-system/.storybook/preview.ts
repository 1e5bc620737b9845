import "../src/tokens.css";

export default {};
