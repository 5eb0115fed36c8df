import { render } from 'preact';
import { LocationProvider } from 'preact-iso/router';
import { ROOT } from './addresses';
import { App } from './app';

render(
  <LocationProvider scope={ROOT}>
    <App />
  </LocationProvider>,
  document.body,
);
