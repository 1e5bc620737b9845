import "./tokens.css";

export * from "./Alert/Alert";
export * from "./Badge/Badge";
export * from "./Button/Button";
export * from "./Card/Card";
export * from "./Field/Field";
export * from "./Progress/Progress";
export * from "./Switch/Switch";
export * from "./Tabs/Tabs";
