export function supportComments(): void {}
