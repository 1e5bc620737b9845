import { type Actor, API, type List, request } from "../api";

export interface Text {
  path: string;
  version: number;
  text: string;
}

export interface Saved extends Text {
  conflicts: number;
  merged: boolean;
}

type FileInput = { artifact: string; path: string };

declare module "../api" {
  interface Operations {
    "edit.open": [FileInput, Text];
    "edit.presence": [FileInput & { leaving?: boolean }, List<{ user: Actor["user"]; path: string }>];
  }
}

async function send<T>(operation: string, input: object, text: string): Promise<T> {
  const headers = { "Content-Type": "application/vnd.offprint.upload" };
  const body = new Blob([JSON.stringify(input), "\n", text]);
  return (await request(API + operation, { method: "POST", headers, body })).json();
}

export function save(file: FileInput, base: number, text: string): Promise<Saved> {
  return send("edit.save", { ...file, base }, text);
}

export function hold(file: FileInput, text: string): Promise<{ draft: string }> {
  return send("edit.preview", file, text);
}
