// msw-storybook-addon. A preview may not start a service worker, so MSW 2's handlers answer `fetch` in the page.

import { type Context, type Decorator, list, type Values } from "../csf.ts";

type Handler = { run(input: { request: Request; requestId: string }): Promise<{ response?: Response } | null> };

let handlers: Handler[] = [];

const worker = {
  use(...more: Handler[]): void {
    handlers = [...more, ...handlers];
  },
  resetHandlers() {},
  async start() {},
  stop() {},
};

export const getWorker = () => worker;

export function initialize(_options?: Values, initial: Handler[] = []): typeof worker {
  worker.use(...initial);
  const unmocked = window.fetch;
  let count = 0;
  window.fetch = async (input, init) => {
    const request = new Request(input, init);
    const requestId = String(++count);
    for (const handler of handlers) {
      const { response } = (await handler.run({ request: request.clone(), requestId })) ?? {};
      if (response?.type === "error") throw new TypeError("Failed to fetch");
      if (response) return response;
    }
    return unmocked(request);
  };
  return worker;
}

/** The parameter is a list, or has `handlers`, which is a list or has named groups. */
export function applyRequestHandlers(parameter: Values = []): void {
  const groups: (Handler | Handler[])[] = Object.values(
    Array.isArray(parameter) ? parameter : (parameter.handlers ?? []),
  );
  worker.use(...groups.flatMap(list).filter(Boolean));
}

export function mswLoader({ parameters }: Context): void {
  applyRequestHandlers(parameters.msw);
}

export const mswDecorator: Decorator = (story, context) => {
  mswLoader(context);
  return story();
};
