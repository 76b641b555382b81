/** TLS from PEM files, for both ends. */
@NullMarked
package io.keelmq.protocol.internal.tls;

import org.jspecify.annotations.NullMarked;
