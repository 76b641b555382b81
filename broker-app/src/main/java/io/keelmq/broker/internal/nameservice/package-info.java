/** The name service, which tells clients where topics are. */
@NullMarked
package io.keelmq.broker.internal.nameservice;

import org.jspecify.annotations.NullMarked;
