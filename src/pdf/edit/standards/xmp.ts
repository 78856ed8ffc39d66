import type { PdfDict, PdfStream } from '@libpdf/core';
import { type Attr, DOMParser, type Document, type Element, type Node, XMLSerializer } from '@xmldom/xmldom';
import { decodeStream } from '../document/decode-stream.js';
import { latin1, stream, streamAt } from '../document/objects.js';

export const rdfNamespace = 'http://www.w3.org/1999/02/22-rdf-syntax-ns#';

/** XMP writes a property as an element or as an attribute, and both mean the same. */
export type Property = Element | Attr;

/** The text of the document's XMP packet. XMP tells its encoding by where the zero bytes of its first `<` lie. */
export function xmpText(catalog: PdfDict): string {
  const metadata = streamAt(catalog, 'Metadata');
  const bytes = (metadata && decodeStream(metadata)) ?? new Uint8Array();
  const start = latin1(bytes.subarray(0, 4));
  const encoding = /^(\xfe\xff)?\0</.test(start) ? 'utf-16be' : /^(\xff\xfe)?<\0/.test(start) ? 'utf-16le' : 'utf-8';
  const text = new TextDecoder(encoding).decode(bytes);
  return text.slice(text.indexOf('<'), text.lastIndexOf('>') + 1);
}

/** Undefined where the text is not XML. */
export function parseXmp(text: string): Document | undefined {
  try {
    // A title must stay equal to its copy in the information dictionary, line separators included.
    return new DOMParser({ onError() {}, normalizeLineEndings: (same) => same }).parseFromString(text, 'text/xml');
  } catch {
    return undefined;
  }
}

/** Not compressed, since archive standards want it readable by tools that know nothing of PDF. */
export function xmpStream(xmp: Document): PdfStream {
  return stream(Buffer.from(new XMLSerializer().serializeToString(xmp)), { Type: 'Metadata', Subtype: 'XML' });
}

export function childElements(parent: Node | undefined): Element[] {
  return [...(parent?.childNodes ?? [])].filter((child): child is Element => child.nodeType === child.ELEMENT_NODE);
}

export function rdfRoot(xmp: Document): Element | undefined {
  return xmp.getElementsByTagNameNS(rdfNamespace, 'RDF')[0];
}

/** The properties of the document itself whose full name, the namespace and then the local name, matches. */
export function findProperties(xmp: Document | undefined, fullName: RegExp): Property[] {
  return childElements(xmp && rdfRoot(xmp))
    .flatMap((description): Property[] => [...description.attributes, ...childElements(description)])
    .filter(({ namespaceURI, localName }) => fullName.test(`${namespaceURI}${localName}`));
}

export const textOf = (property: Property): string => (property.textContent ?? '').trim();

export function removeProperty(property: Property): void {
  if ('ownerElement' in property) property.ownerElement?.removeAttributeNode(property);
  else property.parentNode?.removeChild(property);
}

/** Adds a description of the document that holds the given properties. */
export function describe(xmp: Document, properties: Node[]): void {
  const root = rdfRoot(xmp);
  const description = xmp.createElementNS(rdfNamespace, 'rdf:Description');
  // All descriptions in a packet must name the same subject.
  const subject = childElements(root)[0]?.getAttributeNS(rdfNamespace, 'about') ?? '';
  description.setAttributeNS(rdfNamespace, 'rdf:about', subject);
  for (const property of properties) description.appendChild(property);
  root?.appendChild(description);
}

export function textProperty(xmp: Document, namespace: string | null, qualifiedName: string, text: string): Element {
  const property = xmp.createElementNS(namespace, qualifiedName);
  property.textContent = text;
  return property;
}
