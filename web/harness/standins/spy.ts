// `fn` from storybook/test, which many files import alone. It records
// calls in the shape that Vitest's and Jest's matchers read.

import type { Values } from "../csf.ts";

type Implementation = (...args: unknown[]) => unknown;

let order = 0;

const emptyRecord = (): Values => ({
  calls: [],
  results: [],
  settledResults: [],
  contexts: [],
  instances: [],
  invocationCallOrder: [],
});

export function fn(original?: Implementation): Implementation & Values {
  let always = original;
  let queue: Implementation[] = [];
  let name = "spy";

  const spy: Implementation & Values = function (this: unknown, ...args: unknown[]) {
    const { mock } = spy;
    mock.lastCall = args;
    mock.calls.push(args);
    mock.contexts.push(this);
    mock.instances.push(this);
    mock.invocationCallOrder.push(++order);
    try {
      const value = (queue.shift() ?? always)?.apply(this, args);
      mock.results.push({ type: "return", value });
      const settled = (type: string) => (value: unknown) => mock.settledResults.push({ type, value });
      if (value instanceof Promise) value.then(settled("fulfilled"), settled("rejected"));
      return value;
    } catch (thrown) {
      mock.results.push({ type: "throw", value: thrown });
      throw thrown;
    }
  };
  const chained =
    <T>(change: (value: T) => unknown) =>
    (value: T) => {
      change(value);
      return spy;
    };

  const behaviours: Record<string, (value: never) => Implementation> = {
    mockImplementation: (implementation) => implementation,
    mockReturnValue: (value) => () => value,
    mockResolvedValue: (value) => () => Promise.resolve(value),
    mockRejectedValue: (value) => () => Promise.reject(value),
  };
  for (const [method, behave] of Object.entries(behaviours)) {
    spy[method] = chained((value: never) => {
      always = behave(value);
    });
    spy[`${method}Once`] = chained((value: never) => queue.push(behave(value)));
  }
  const reset = chained(() => {
    always = original;
    queue = [];
    spy.mockClear();
  });
  return Object.assign(spy, {
    _isMockFunction: true,
    mock: emptyRecord(),
    getMockName: () => name,
    getMockImplementation: () => always,
    mockName: chained((given: string) => {
      name = given;
    }),
    mockClear: chained(() => Object.assign(spy, { mock: emptyRecord() })),
    mockReturnThis: () =>
      spy.mockImplementation(function (this: unknown) {
        return this;
      }),
    mockReset: reset,
    mockRestore: reset,
  });
}
