/** What the core knows of its replica set and of other brokers. Other modules implement these interfaces. */
@NullMarked
package io.keelmq.core.internal.cluster;

import org.jspecify.annotations.NullMarked;
