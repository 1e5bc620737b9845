import type { ButtonHTMLAttributes } from "react";
import styles from "./Button.module.css";

export interface ButtonProps extends ButtonHTMLAttributes<HTMLButtonElement> {
  /** How much attention it asks for. */
  variant?: "primary" | "secondary" | "quiet" | "danger";
  /** Small fits in a table's row. */
  size?: "small" | "medium";
}

/** Starts an action. Its label is a verb. */
export function Button({ variant = "primary", size = "medium", ...rest }: ButtonProps) {
  return <button type="button" className={styles.button} data-variant={variant} data-size={size} {...rest} />;
}
