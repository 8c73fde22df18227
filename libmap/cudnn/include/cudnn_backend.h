/* Another name for the graph API. */
#include "cudnn_graph.h"
