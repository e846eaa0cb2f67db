/*
 * caption.h
 *	  Users' text made fit for a picture: on one line, of bounded width, and inert in XML.
 *
 * Widths are in the cells of a terminal, where an East Asian character takes two.
 */
#ifndef MTS_CAPTION_H
#define MTS_CAPTION_H

typedef struct Caption
{
	const char *text;
	int width;
} Caption;

/* Spaces replace control characters, and "..." replaces what does not fit. */
extern Caption caption_of(const char *text, int max_width);

/* The same as the content of an XML element.  It is ASCII, so that no encoding can spoil it. */
extern const char *xml_caption(const char *text, int max_width);

#endif
