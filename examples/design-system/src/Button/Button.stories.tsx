import { Button } from "./Button";

export default { title: "Actions/Button", component: Button, args: { children: "Save changes" } };

export const Variants = {
  render: () => (
    <div style={{ display: "flex", gap: 12 }}>
      <Button>Publish</Button>
      <Button variant="secondary">Preview</Button>
      <Button variant="quiet">Cancel</Button>
    </div>
  ),
};
export const Danger = { args: { variant: "danger", children: "Delete project" } };
export const Small = { args: { size: "small", variant: "secondary" } };
export const Disabled = { args: { disabled: true } };
