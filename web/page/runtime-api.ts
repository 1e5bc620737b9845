export function provideAPI(): void {}
