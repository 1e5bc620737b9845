import { type InputHTMLAttributes, useId } from "react";
import styles from "./Field.module.css";

export interface FieldProps extends InputHTMLAttributes<HTMLInputElement> {
  /** Always visible: a placeholder is no label. */
  label: string;
  /** Help that shows under the input. */
  hint?: string;
  /** Takes the hint's place, and marks the input as invalid. */
  error?: string;
}

/** A line of text to fill in, with its label. */
export function Field({ label, hint, error, ...rest }: FieldProps) {
  const id = useId();
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{label}</label>
      <input id={id} aria-invalid={Boolean(error)} aria-describedby={`${id}-note`} {...rest} />
      <small id={`${id}-note`}>{error ?? hint}</small>
    </div>
  );
}
