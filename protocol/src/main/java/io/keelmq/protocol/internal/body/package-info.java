/** Encodes and decodes the bodies of requests and responses, most of which are JSON. */
@NullMarked
package io.keelmq.protocol.internal.body;

import org.jspecify.annotations.NullMarked;
