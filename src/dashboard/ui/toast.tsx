import { type ReactNode, useEffect, useState } from 'react';

const messages = new EventTarget();

export function toast(text: string): void {
  messages.dispatchEvent(new MessageEvent('message', { data: text }));
}

export function Toasts(): ReactNode {
  const [message, setMessage] = useState<MessageEvent<string>>();
  useEffect(() => {
    const show = (event: Event): void => setMessage(event as MessageEvent);
    messages.addEventListener('message', show);
    return () => messages.removeEventListener('message', show);
  }, []);
  useEffect(() => {
    const timer = message && setTimeout(() => setMessage(undefined), 5000);
    return () => clearTimeout(timer);
  }, [message]);
  return <output className="toasts">{message && <span key={message.timeStamp}>{message.data}</span>}</output>;
}
