// The least that a burst can do to the desk: a pull costs nothing here, and a read only its three round trips.
import postgres from "postgres";

const sql = postgres(Deno.env.get("DATABASE_URL"));
Deno.serve({ hostname: "127.0.0.1", port: Number(Deno.env.get("PORT")), onListen() {} }, async ({ url }) => {
  if (!url.includes("/api/")) return new Response(null, { status: 304 });
  for (let trip = 0; trip < 3; trip++) await sql`select 1`;
  return new Response("ok");
});
