import { Tabs } from "./Tabs";

const items = [
  { label: "Overview", content: "Three releases this week." },
  { label: "Activity", content: "The last build took 42 seconds." },
  { label: "Settings", content: "Only owners can change these." },
];

export default { title: "Layout/Tabs", component: Tabs, args: { items } };

export const Default = {};

export const AfterAClick = {
  play: ({ canvasElement }: { canvasElement: HTMLElement }) => {
    canvasElement.querySelectorAll("button")[1]?.click();
  },
};
