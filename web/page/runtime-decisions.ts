export function supportDecisions(): void {}
