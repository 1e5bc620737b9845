import { Field } from "./Field";

export default { title: "Forms/Field", component: Field, args: { label: "Project name" } };

export const Default = { args: { defaultValue: "Harbour charts", hint: "Only your team sees this." } };
export const Invalid = {
  args: { label: "Email", defaultValue: "name@example", error: "The address lacks its ending." },
};
