// Small files that claim a standard, and a reader of those claims that rests on Poppler.
import { buildPages, pdfStream } from './build-pdf.js';
import { judge, type Pdf } from './pdf-judges.js';

export const pdfA = (part: number, level = 'B') =>
  `<rdf:Description rdf:about="" xmlns:pdfaid="http://www.aiim.org/pdfa/ns/id/" pdfaid:part="${part}"${level && ` pdfaid:conformance="${level}"`}/>`;
export const pdfUa = `<rdf:Description rdf:about="" xmlns:pdfuaid="http://www.aiim.org/pdfua/ns/id/"><pdfuaid:part>1</pdfuaid:part></rdf:Description>`;
export const pdfX = (edition: string) =>
  `<rdf:Description rdf:about="" xmlns:x="http://www.npes.org/pdfx/ns/id/"><x:GTS_PDFXVersion>PDF/X-${edition}</x:GTS_PDFXVersion></rdf:Description>`;

const invoiceNamespace = 'urn:factur-x:pdfa:CrossIndustryDocument:invoice:1p0#';
const invoice = `<rdf:Description rdf:about="" xmlns:fx="${invoiceNamespace}"><fx:DocumentFileName>factur-x.xml</fx:DocumentFileName></rdf:Description>
<rdf:Description rdf:about="" xmlns:pdfaExtension="http://www.aiim.org/pdfa/ns/extension/" xmlns:pdfaSchema="http://www.aiim.org/pdfa/ns/schema#">
<pdfaExtension:schemas><rdf:Bag><rdf:li rdf:parseType="Resource"><pdfaSchema:namespaceURI>${invoiceNamespace}</pdfaSchema:namespaceURI></rdf:li></rdf:Bag></pdfaExtension:schemas></rdf:Description>`;

type Extras = NonNullable<Parameters<typeof buildPages>[1]> & {
  pages?: Parameters<typeof buildPages>[0];
  /** The output intent's name, which also stands in for its profile. Empty for a file without one. */
  device?: string;
  channels?: number;
};

/** A file whose XMP metadata holds `descriptions`, and the keyword "Kept". */
export function claiming(descriptions: string, extras: Extras = {}): Buffer {
  const { pages = [{ text: 'Body' }], device = 'Screen', channels = 3, catalog = '', resources, objects } = extras;
  const xmp = `<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
${descriptions}<rdf:Description rdf:about="" xmlns:pdf="http://ns.adobe.com/pdf/1.3/" pdf:Keywords="Kept"/></rdf:RDF></x:xmpmeta><?xpacket end="w"?>`;
  const intents = `/OutputIntents[<</S/GTS_PDFA1/OutputConditionIdentifier(${device})/DestOutputProfile @profile>>]`;
  return buildPages(pages, {
    catalog: `/Metadata @xmp${device && intents}${catalog}`,
    resources,
    objects: {
      xmp: pdfStream(xmp, '/Type/Metadata/Subtype/XML'),
      profile: pdfStream(device, `/N ${channels}`),
      ...objects,
    },
  });
}

export function facturX(): Buffer {
  return claiming(pdfA(3) + invoice, {
    catalog: '/AF[@file]/Names<</EmbeddedFiles<</Names[(factur-x.xml)@file]>>>>',
    objects: {
      file: '<</Type/Filespec/F(factur-x.xml)/UF(factur-x.xml)/AFRelationship/Data/EF<</F @data>>>>',
      data: pdfStream('<invoice/>', '/Type/EmbeddedFile/Subtype/text#2Fxml'),
    },
  });
}

export function xmpOf(pdf: Pdf, password = ''): string {
  return judge('pdfinfo', pdf, (path) => ['-upw', password, '-meta', path]).stdout.toString();
}

/** Such as `['PDF/A-3b', 'Factur-X']`. */
export function claimsOf(pdf: Pdf, password = ''): string[] {
  const xmp = xmpOf(pdf, password);
  const value = (name: string) => new RegExp(`${name}(?:="| xmlns[^>]*>|>)([^"<]+)`).exec(xmp)?.[1];
  return [
    value('pdfaid:part') && `PDF/A-${value('pdfaid:part')}${value('pdfaid:conformance')?.toLowerCase() ?? ''}`,
    value('pdfuaid:part') && `PDF/UA-${value('pdfuaid:part')}`,
    value('GTS_PDFXVersion'),
    value('fx:DocumentFileName') && 'Factur-X',
  ].filter(Boolean);
}
