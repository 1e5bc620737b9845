// The operations on who can open an artifact.

import type { Actor, Role } from "../api";

export type Person = Actor["user"] & { role: Role; pending: boolean };

export interface Link {
  id: string;
  role: Role;
  created_at: string;
  expires_at?: string;
  visitors: number;
}

export interface Sharing {
  id: string;
  url: string;
  link?: string;
  link_id?: string;
  owner: Actor["user"];
  people: Person[];
  everyone?: Role;
  links: Link[];
  public: boolean;
  open_history: boolean;
  requests: Person[];
  loopback: boolean;
}

type Circles = { artifact: string; people?: string[]; everyone?: boolean; public?: boolean };

declare module "../api" {
  interface Operations {
    "sharing.get": [{ artifact: string }, Sharing];
    "sharing.add": [Circles & { link?: boolean; role?: string; expires_in?: number }, Sharing];
    "sharing.remove": [Circles & { links?: string[]; requests?: string[] }, Sharing];
    "sharing.history": [{ artifact: string; open: boolean }, Sharing];
    "access.request": [{ artifact: string; role?: Role }, unknown];
  }
}
