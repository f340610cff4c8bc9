var n=`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><meta http-equiv="refresh" content="3"><title>Lintel</title>
<body style="font: 16px/1.5 system-ui; text-align: center; margin: 30vh 1em 0"><h1>Lintel is not running</h1>
<p>Start it with <code>lintel web</code>, or with <code>/remote</code> in the terminal.`;addEventListener("fetch",t=>{let e=t;e.request.mode==="navigate"&&e.respondWith(fetch(e.request).catch(()=>new Response(n,{status:503,headers:{"Content-Type":"text/html"}})))});
