import { Progress } from "./Progress";

export default { title: "Feedback/Progress", component: Progress };

export const Default = { args: { label: "Uploading assets", value: 64 } };
export const NearLimit = { args: { label: "Storage", value: 93, tone: "warning" } };
