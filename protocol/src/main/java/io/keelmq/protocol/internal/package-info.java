/** Defines the request and response codes of RocketMQ's remoting protocol. Not part of the public API. */
@NullMarked
package io.keelmq.protocol.internal;

import org.jspecify.annotations.NullMarked;
