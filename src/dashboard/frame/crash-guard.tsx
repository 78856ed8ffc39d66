import { Component, type ReactNode } from 'react';
import { Page } from '../ui/page.js';
import { Failure } from '../ui/states.js';

/** After an upgrade, an open tab asks for code that the server no longer has. */
export class CrashGuard extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return this.props.children;
    return (
      <Page title="This page could not be shown">
        <Failure
          error={this.state.error}
          action={
            <button type="button" onClick={() => location.reload()}>
              Reload
            </button>
          }
        />
      </Page>
    );
  }
}
