/** The server's words for an apply that does not fit the schema or the entries. It is a 500, which no retry will change. */
export const UNMERGEABLE =
  /failed to (create (typed|manager)|prune fields|merge config|convert)|request to convert CR/;
