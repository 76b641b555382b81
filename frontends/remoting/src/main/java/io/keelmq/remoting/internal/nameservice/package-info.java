/** Implements the built-in name server, which tells clients which brokers have a topic. */
@NullMarked
package io.keelmq.remoting.internal.nameservice;

import org.jspecify.annotations.NullMarked;
