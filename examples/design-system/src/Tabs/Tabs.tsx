import { type ReactNode, useState } from "react";
import styles from "./Tabs.module.css";

export interface TabsProps {
  /** The panels, in order. The first is shown to begin with. */
  items: { label: string; content: ReactNode }[];
}

/** Shows one of a few views of the same thing. */
export function Tabs({ items }: TabsProps) {
  const [shown, setShown] = useState(0);
  return (
    <div>
      <div role="tablist" className={styles.list}>
        {items.map(({ label }, i) => (
          <button key={label} type="button" role="tab" aria-selected={i === shown} onClick={() => setShown(i)}>
            {label}
          </button>
        ))}
      </div>
      <div role="tabpanel" className={styles.panel}>
        {items[shown]?.content}
      </div>
    </div>
  );
}
