/** A real RocketMQ on loopback. */
@NullMarked
package io.cdcstream.testing.rocketmq;

import org.jspecify.annotations.NullMarked;
