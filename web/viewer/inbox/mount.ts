export function mountInbox() {}
