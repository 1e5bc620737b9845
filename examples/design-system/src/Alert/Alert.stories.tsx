import { Alert } from "./Alert";

export default { title: "Feedback/Alert", component: Alert };

export const Success = {
  args: { tone: "success", title: "Release published", children: "It reaches every region within a minute." },
};
export const Warning = {
  args: { tone: "warning", title: "Storage is nearly full", children: "Remove old builds to make room." },
};
export const Danger = {
  args: { tone: "danger", title: "Payment failed", children: "Check the card's expiry date, and try again." },
};
