import { useState } from "react";
import styles from "./Switch.module.css";

export interface SwitchProps {
  /** What is on when the switch is. */
  label: string;
  /** Whether it starts on. */
  defaultOn?: boolean;
  /** Called with the new state. */
  onChange?: (on: boolean) => void;
}

/** Turns a setting on or off, at once. */
export function Switch({ label, defaultOn = false, onChange }: SwitchProps) {
  const [on, setOn] = useState(defaultOn);
  const toggle = () => {
    setOn(!on);
    onChange?.(!on);
  };
  return (
    <button type="button" role="switch" aria-checked={on} className={styles.switch} onClick={toggle}>
      <span className={styles.track} />
      {label}
    </button>
  );
}
