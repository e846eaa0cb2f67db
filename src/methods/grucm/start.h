/*
 * start.h
 *	  The parameters that training starts from.
 */
#ifndef MTS_GRUCM_START_H
#define MTS_GRUCM_START_H

#include "learn/method.h"
#include "methods/grucm/network.h"

/* Allocates the parameters, and draws them or takes them from the fit's prior. */
extern void gru_start_parameters(Network *network, const Fit *fit);

#endif
