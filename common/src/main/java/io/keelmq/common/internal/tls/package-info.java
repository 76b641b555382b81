/** Sets up TLS from PEM files, for servers and clients. */
@NullMarked
package io.keelmq.common.internal.tls;

import org.jspecify.annotations.NullMarked;
