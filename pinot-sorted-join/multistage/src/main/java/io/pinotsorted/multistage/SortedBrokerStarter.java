package io.pinotsorted.multistage;

import org.apache.pinot.broker.broker.helix.HelixBrokerStarter;

/** The class to name in {@code pinot.broker.startable.class}. */
public class SortedBrokerStarter extends HelixBrokerStarter {}
