import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { Router } from 'wouter';
import { basePath } from './api/client.js';
import { queries } from './api/queries.js';
import { Gate } from './frame/gate.js';

createRoot(document.getElementById('root') as HTMLElement).render(
  <QueryClientProvider client={queries}>
    <Router base={basePath}>
      <Gate />
    </Router>
  </QueryClientProvider>,
);
