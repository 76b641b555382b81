/** Defines the header fields of each request and response, once for brokers and clients. */
@NullMarked
package io.keelmq.protocol.internal.request;

import org.jspecify.annotations.NullMarked;
