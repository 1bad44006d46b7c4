/**
 * SMB Direct, as [MS-SMBD] defines it. A {@code Handshake} negotiates and then hands its queue to a
 * {@code Link}, which joins the parts that carry messages. Comments name the credit rules R1 to R9,
 * which {@code docs/contributing/smb-direct-rules.md} explains.
 */
@NullMarked
package io.proverb.smbdirect;

import org.jspecify.annotations.NullMarked;
