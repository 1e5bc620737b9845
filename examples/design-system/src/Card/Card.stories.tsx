import { Badge } from "../Badge/Badge";
import { Button } from "../Button/Button";
import { Field } from "../Field/Field";
import { Progress } from "../Progress/Progress";
import { Switch } from "../Switch/Switch";
import { Card } from "./Card";

export default { title: "Layout/Card", component: Card };

export const Usage = {
  render: () => (
    <Card title="Team plan" aside={<Badge tone="success">Active</Badge>} actions={<Button>Add seats</Button>}>
      <Progress label="Seats" value={60} />
      <Progress label="Storage" value={93} tone="warning" />
    </Card>
  ),
};

export const Form = {
  render: () => (
    <Card
      title="New project"
      actions={
        <>
          <Button variant="quiet">Cancel</Button>
          <Button>Create</Button>
        </>
      }
    >
      <Field label="Name" defaultValue="Harbour charts" />
      <Switch label="Open to the whole team" defaultOn />
    </Card>
  ),
};
