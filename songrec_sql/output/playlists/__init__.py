"""M3U8, XSPF and JSPF: three ways to write the same tracks."""
