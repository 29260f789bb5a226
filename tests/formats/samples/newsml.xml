<?xml version="1.0" encoding="UTF-8"?>
<newsMessage xmlns="http://iptc.org/std/nar/2006-10-01/">
  <itemSet>
    <newsItem guid="urn:newsml:harbour.example:1" version="3">
      <itemMeta>
        <itemClass qcode="ninat:text"/>
        <provider literal="Harbour Post"/>
        <versionCreated>2026-03-14T08:00:00+01:00</versionCreated>
        <embargoed>2026-03-15T12:00:00Z</embargoed>
      </itemMeta>
      <contentMeta><headline>Café closes</headline></contentMeta>
      <contentSet>
        <inlineXML contenttype="application/xhtml+xml">
          <html xmlns="http://www.w3.org/1999/xhtml"><head><title>Café closes</title></head>
          <body><p>The café
            closed.</p><p>It reopens soon.</p></body></html>
        </inlineXML>
      </contentSet>
    </newsItem>
    <newsItem guid="urn:newsml:harbour.example:photo">
      <itemMeta><itemClass qcode="ninat:picture"/></itemMeta>
    </newsItem>
    <newsItem guid="urn:newsml:harbour.example:0" version="2">
      <itemMeta><itemClass qcode="ninat:text"/><pubStatus qcode="stat:canceled"/></itemMeta>
    </newsItem>
  </itemSet>
</newsMessage>
