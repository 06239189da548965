// A user's latest queries, kept in this browser.
import type { Run, User } from "./api.ts";

export interface Remembered {
  text: string;
  time: number;
  state: Run["state"];
}

const keptQueries = 100;
const maxKeptLength = 20_000;

const keyOf = (user: User) => `skep.history.${user.name}`;

export const historyOf = (user: User): Remembered[] => JSON.parse(localStorage.getItem(keyOf(user)) ?? "[]");

export function remember(user: User, text: string, state: Run["state"]) {
  if (text.length > maxKeptLength) return;
  const others = historyOf(user).filter((query) => query.text !== text);
  localStorage.setItem(
    keyOf(user),
    JSON.stringify([{ text, time: Date.now(), state }, ...others].slice(0, keptQueries)),
  );
}

export const forgetHistory = (user: User) => localStorage.removeItem(keyOf(user));
