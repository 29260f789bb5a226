<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE nitf SYSTEM "nitf-3-6.dtd">
<nitf>
  <head>
    <docdata>
      <doc-id id-string="hp-7"/>
      <du-key version="4"/>
      <date.issue norm="20260314T080000+0100"/>
      <date.release norm="20260314T180000+0100"/>
    </docdata>
  </head>
  <body>
    <body.head><hedline><hl1>Café closes</hl1></hedline><distributor>Harbour Post</distributor></body.head>
    <body.content>
      <media><media-caption>The front door.</media-caption></media>
      <block><p><person>José Núñez</person> closed the café.</p><p>It reopens soon.</p></block>
    </body.content>
  </body>
</nitf>
