import { Switch } from "./Switch";

export default { title: "Forms/Switch", component: Switch, args: { label: "Send a weekly digest" } };

export const On = { args: { defaultOn: true } };
export const Off = {};
