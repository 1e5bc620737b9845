export default { stories: ["../src/**/*.stories.tsx"], framework: "@storybook/react-vite" };
