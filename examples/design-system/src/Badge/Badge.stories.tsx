import { Badge } from "./Badge";

export default { title: "Feedback/Badge", component: Badge };

export const Tones = {
  render: () => (
    <div style={{ display: "flex", gap: 8 }}>
      <Badge>Draft</Badge>
      <Badge tone="success">Live</Badge>
      <Badge tone="warning">In review</Badge>
      <Badge tone="danger">Failed</Badge>
    </div>
  ),
};
